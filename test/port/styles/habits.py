from prelude import *
from m import *
import pathlib
t(negate_all,[1,2]); t(negate_all,[1,"a"]); t(with_text,N(1)); t(triangle,3); t(triangle,6); t(triangle,-1); t(iterate,lambda a,b:N(getattr(b,"n",1)+1),3); t(iterate,lambda a,b:1/a,3); t(group_of,1); t(group_of,1); t(group_of,[])
t(swap_hook,N(2)); t(swap_hook,N(3)); t(clear_hook); t(clear_hook); t(call_reversed,lambda *a,**k:(a,k),1,2); t(call_reversed); t(middle,[1,2,3]); t(escape,b"a\\b"); t(escape,b"a!"); t(escape,b"")
t(head_and_tail,[1,2]); t(head_and_tail,[]); t(head_and_tail,{0:N(4)}); [t(by_length,x) for x in (1,[],[2],"ab")]; t(name_bytes,int)
t(options,1); t(options,1,2,"n",flag=[],pair=(1,2)); t(options,1,name="x"); t(options,x=1); t(options,1,2,"n",1); t(options,1,pair=(1,)); t(options,1,step="a"); t(options)
t(path_length,"ab"); t(path_length,pathlib.Path("abc"),2); t(path_length,1); t(path_length,"a\0"); t(path_length,"a","b"); t(inverted,{1:2,3:None,2:5}); t(inverted,{1:[]}); t(quarters,2); t(quarters,3); t(call_thrice,N); t(call_thrice,lambda i:N(1//(1-i)))
t(either_pair,1); t(either_pair,0); t(innermost,((N(7),),)); t(add_step,1); t(add_step,1,2); t(call_and_restore,int); t(call_and_restore,1); t(none_item,{}); t(none_item,1)
