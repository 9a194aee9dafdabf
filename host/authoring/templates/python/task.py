import dts

person: str = dts.variables.get("$Package::Name")
if not person:
    raise ValueError("there is nobody to greet")

greeting = f"Hello, {person}!"
print(greeting)
dts.variables.set("Greeting", greeting)
