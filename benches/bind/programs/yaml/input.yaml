name: Café Zoë
scale: 1.25
ports:
  http: 80
  mail: 0x19
  gopher: closed
