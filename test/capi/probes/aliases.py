Box = m.call("generic_type")[0]
alias = Box[int]
t("Py_GenericAlias", (list, int), (dict, (str, Obj)), (tuple, ()), (tuple, (int, ...)), (A, A), (list, None), (list, "text"), (list, alias), (list, len), (list, show))
t("is_alias", alias, Box)
print(alias, type(alias), alias.__class__, alias.__origin__, alias.__args__, alias.__name__, alias.__reduce__(), callable(alias))
print(alias == Box[int], alias != Box[int], alias == Box[str], alias == Box, hash(alias) == hash(Box) ^ hash((int,)), isinstance(alias, type))
class Derived(Box[int]): pass
print(Derived.__bases__, Derived.__orig_bases__, Derived[str]().__orig_class__, type(alias()), hasattr(alias(), "__orig_class__"))
for misuse in (lambda: isinstance(1, alias), lambda: issubclass(int, alias), lambda: alias.absent, lambda: alias < alias, lambda: hash(Box[{}]), lambda: alias(1)):
    try: misuse()
    except Exception as error: print(type(error).__name__, error)
