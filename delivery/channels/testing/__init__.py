"""For the authors of adapters: a fake service to build on, its faults, and the contract as pytest classes."""
