"""The plots of the Experiment tab."""
