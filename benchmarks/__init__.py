"""Each feature timed beside a peer: `make bench`, or `python -m benchmarks NAME...`."""
