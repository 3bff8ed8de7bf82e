from prelude import *
from m import *
e=Emitter(); e.on(lambda *a,**k:(a,k)); e.on(int); print(e.name,e.size,Emitter.MAX,hash(e)==hash("info"))
t(e,"x"); t(e.emit,"3",base=8); t(e,[]); set_logger(print); t(fire,e,1); t(fire,1); print(set_logger(None)); t(e.off); t(getattr,e,"zz")
with e as f: {}[1]
print(repr(e.last_error)); e.last_error=None; e.on(N(1)); e.on(N(2)); del e,f; print("end")
