"""Binary health deficits: the frailty index, binary PCA, logistic PCA and logistic SVD.

The public names are imported from `izidpy`. Only the estimators load scikit-learn.
"""
