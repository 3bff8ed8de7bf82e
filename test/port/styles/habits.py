from prelude import *
from m import *
import pathlib
t(a1,[1,2]); t(a1,[1,"a"]); t(a2,N(1)); t(a3,3); t(a3,6); t(a3,-1); t(a4,lambda a,b:N(getattr(b,"n",1)+1),3); t(a4,lambda a,b:1/a,3); t(a5,1); t(a5,1); t(a5,[])
t(a6,N(2)); t(a6,N(3)); t(a7); t(a7); t(a8,lambda *a,**k:(a,k),1,2); t(a8); t(a9,[1,2,3]); t(b1,b"a\\b"); t(b1,b"a!"); t(b1,b"")
t(b2,[1,2]); t(b2,[]); t(b2,{0:N(4)}); [t(b3,x) for x in (1,[],[2],"ab")]; t(b4,int)
t(b5,1); t(b5,1,2,"n",flag=[],pair=(1,2)); t(b5,1,name="x"); t(b5,x=1); t(b5,1,2,"n",1); t(b5,1,pair=(1,)); t(b5,1,step="a"); t(b5)
t(b6,"ab"); t(b6,pathlib.Path("abc"),2); t(b6,1); t(b6,"a\0"); t(b6,"a","b"); t(b7,{1:2,3:None,2:5}); t(b7,{1:[]}); t(b8,2); t(b8,3); t(b9,N); t(b9,lambda i:N(1//(1-i)))
t(c1,1); t(c1,0); t(c2,((N(7),),)); t(c3,1); t(c3,1,2); t(c4,int); t(c4,1); t(c5,{}); t(c5,1)
