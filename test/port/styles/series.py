from prelude import *
from m import *
s=Series([1,2,3],name="abc"); print(s,s[-1],s[::2],s*2,2*s,s.frozen is s.frozen,s.name,s.kind,bool(Series()),alive())
t(s.__getitem__,5); t(s.__getitem__,-9); t(s.__getitem__,"a"); t(Series,1); t(Series,[],1); t(lambda:s*None)
s.left=N(1); s.flip(); print(s.left,s.right); s.left=N(2); del s.right; i=iter(s); next(i); s+=s; s+=[N(3)]; t(next,i); print(s.version,list(s)); s.take(); del s,i; print(alive())
