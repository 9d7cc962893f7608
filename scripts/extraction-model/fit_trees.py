"""Fits boosted trees to the rows that train.mjs wrote. Usage: fit_trees.py FOLDER WIDTH TREES

FOLDER/rows holds float32 rows of: label, weight, fold, features. This writes FOLDER/trees.json, and in
FOLDER/chances each row's prediction by trees that did not see its fold, unless all rows are in one fold.
"""

import json
import sys
import warnings
from pathlib import Path

import lightgbm
import numpy

warnings.filterwarnings("ignore", "Usage of np.ndarray subset")

folder, width, tree_count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
rows = numpy.fromfile(folder / "rows", numpy.float32).reshape(-1, width)
labels, weights, folds, features = rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3:]
settings = {
    "objective": "cross_entropy",
    "learning_rate": 7 / tree_count,
    "num_leaves": 32,
    "max_depth": 7,
    "min_sum_hessian_in_leaf": 30,
    "min_data_in_leaf": 60,
    "lambda_l2": 100,
    "feature_fraction": 0.3,
    "max_bin": 31,
    "num_threads": 1,
    "force_col_wise": True,
    "seed": 1,
    "verbose": -1,
}
data = lightgbm.Dataset(features, labels, weight=weights / weights.mean(), params=settings)


def compact(node):
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    threshold = float(f"{node['threshold']:.4g}") if abs(node["threshold"]) > 1e-9 else 0
    return [node["split_feature"], threshold, compact(node["left_child"]), compact(node["right_child"])]


trees = lightgbm.train(settings, data, tree_count).dump_model()["tree_info"]
(folder / "trees.json").write_text(json.dumps([compact(tree["tree_structure"]) for tree in trees]))

chances = numpy.zeros(len(rows), numpy.float32)
for fold in numpy.unique(folds) if folds.min() < folds.max() else []:
    model = lightgbm.train(settings, data.subset(numpy.flatnonzero(folds != fold).tolist()), tree_count)
    chances[folds == fold] = model.predict(features[folds == fold], num_threads=1)
chances.tofile(folder / "chances")
