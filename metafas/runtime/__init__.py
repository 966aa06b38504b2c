"""What every stage stands on: progress, atomic outputs, shards, tables and resuming."""
