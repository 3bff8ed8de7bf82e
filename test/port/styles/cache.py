from prelude import *
from m import *
c=Cache(2,print,label=None); c[1]=N(1); c[2]=N(2); c[1]; c[3]=N(3); print(list(c),len(c),1 in c,c.stats,c.label,Cache.get.__text_signature__)
t(c.get,9); t(c.get,9,4); t(c.get); t(c.get,[]); t(lambda:c[7]); del c[1]; t(c.__delitem__,1); t(Cache,0); t(delattr,c,"label"); c.label=4; print(c.label); t(setattr,c,"capacity",3); del c; print("end")
