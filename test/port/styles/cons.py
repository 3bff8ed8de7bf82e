from prelude import *
from m import *
c=Cons(N(1),2,3); print(list(c),2 in c,9 in c,c.push(0)[0],c[-1],hash(Cons(1,2)),c>c.tail,Cons() is Cons.nil); t(hash,Cons([])); del c
class A:
    @lazy
    def x(self): print("once"); return 4
a=A(); print(a.x,a.x,type(A.x).__name__)
