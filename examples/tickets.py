import gc
import tickets

guest = ["Ada"]
book = [tickets.Ticket(guest) for _ in range(3)]
del book
gc.collect()
print("torn up")
