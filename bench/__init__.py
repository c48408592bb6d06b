"""Benchmarks of the release build. Run them through scripts/bench."""
