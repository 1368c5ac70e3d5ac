"""Single trials with their predictors, for the analyses that take them as they are."""
