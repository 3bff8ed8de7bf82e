from vehicles import Truck

truck = Truck()
truck.wheels = 6
truck.load = 9000
print("wheels:", truck.wheels)  # 9000 until the base is embedded
