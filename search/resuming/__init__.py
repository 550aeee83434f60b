"""Opening and continuing any folder, whether it holds a run or an experiment."""
