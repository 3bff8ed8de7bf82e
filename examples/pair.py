from pair import Pair

inner = Pair("a", "b")
outer = Pair(inner, [1, 2])
del inner
print(outer.first.second, outer.second)
del outer  # takes the inner pair with it
