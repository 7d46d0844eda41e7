//! Drivers that put a model API or an agent command line into a stage.
