# yaml-language-server: $schema=sdk/package.schema.json
name: PACKAGE_NAME

parameters:
  Name: world # Try --param Name=Ada

variables:
  Greeting: ""

# A task reaches only what is listed here, named in its `uses`, and granted on the command line.
# connections:
#   inbox: { folder: data }

steps:
  - name: Greet
    script: SCRIPT_FILE
    read: [$Package::Name]
    write: [Greeting]
