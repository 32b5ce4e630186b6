"""The Lasso with thousands of features, solved by the paper's method."""
