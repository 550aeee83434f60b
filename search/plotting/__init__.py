"""What all plots and pages are drawn with."""
