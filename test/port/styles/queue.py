from prelude import *
import m
q=m.PQ(lambda x:x.n)
for i in 5,2,8,1: q.push(N(i))
print(q,len(q),q.reverse,m.EDOM)
for i in range(5): t(q.pop)
t(m.PQ,3); t(m.PQ,None,True); t(hash,q); t(m.PQ.of,[3,1,2]); t(m.PQ.of,[1,'a']); t(q.of,3); print(m.PQ.of([1])==m.PQ.of([1]))
