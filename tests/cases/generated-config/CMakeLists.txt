project(acme)
