- id: portwright
  name: portwright
  description: Find reference bugs and porting problems in Python extensions written in C.
  entry: portwright check --force-exclude
  language: node
  files: \.(c|h|hpy)$
  # One process reads an extension's files together, and uses the cores itself.
  require_serial: true
