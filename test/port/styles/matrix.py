from prelude import *
from m import *
a=Matrix([[1,2],[3,4]]); e=Matrix.eye(2); print(a,list(a+e),list(a-e),list(2*a),list(a*.5),a.rows,a.cols,a.__reduce__(),list(a.eye(1)))
t(Matrix,[[1],[1,2]]); t(Matrix,3); t(Matrix,[["a"]]); t(Matrix,[],x=1); t(lambda:a+1); t(lambda:a[0,1]); t(lambda:a[5,1]); t(lambda:a[1]); t(lambda:a[1,2,3])
a[0,0]=9; del a[1,1]; print(list(a)); i=iter(a); print(list(i),list(i)); t(type(i))
