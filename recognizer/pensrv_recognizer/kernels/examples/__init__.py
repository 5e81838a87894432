"""The kernels that match ink with taught examples. Importing this package compiles them all."""
