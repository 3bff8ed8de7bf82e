from shout import shout

print("shouting a number")
print(shout(12345))
