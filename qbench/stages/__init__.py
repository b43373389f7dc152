"""Pipeline stages: scikit-learn estimators and imbalanced-learn samplers."""
