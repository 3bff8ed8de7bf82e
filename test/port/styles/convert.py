from prelude import *
from m import *
import warnings,sys; warnings.simplefilter("ignore")
t(freeze,[1,{"b":[2],"a":{3}}]); l=[]; l.append(l); t(freeze,l); l.clear(); t(freeze,{1:1,"a":2})
t(merge,{1:2},{1:3},a=4); t(merge,[(1,2)]); t(fold,lambda a,b:N(a.n+b.n),(N(i) for i in (1,2,4))); t(fold,max,[]); t(fold,max,[],3); t(fold,max,[1,"a"])
t(partial_call,max,1,2); t(partial_call); t(where,[1,2,2],2); t(where,3,2); t(where,"ab","z")
for o in 1j,bytearray(3),KeyError(),sys,255,"s": t(describe,o)
t(minmax,[3,1,1000,2]); t(minmax,[1,"a"]); t(minmax,[])
