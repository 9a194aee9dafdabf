/// <reference path="sdk/dts.d.ts" />

/** @type {string} */
const person = dts.variables.get("$Package::Name");
if (person === "") {
  throw new Error("there is nobody to greet");
}

const greeting = `Hello, ${person}!`;
console.log(greeting);
dts.variables.set("Greeting", greeting);
