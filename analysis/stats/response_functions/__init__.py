"""Ridge regression of a continuous signal on lagged predictors (Crosse et al. 2016)."""
