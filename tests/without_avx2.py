"""Run under an emulated processor without AVX2: the kernels' plain versions must be right too."""

import reference
from numpy._core._multiarray_umath import __cpu_features__ as features

import jadeica

assert not features["AVX2"]
data, sources, _ = jadeica.simulate.infrared(100, 300)
model = jadeica.fit(data)
assert reference.mismatch(reference.jade(data.values, 5), model.sources) < 1e-10
assert reference.mismatch(sources, jadeica.refine(data, model).sources) < 0.02
data, sources, _ = jadeica.simulate.recording(3, 4000)
for algorithm in ("fastica", "infomax"):
    assert reference.mismatch(sources, jadeica.fit(data, 3, algorithm).sources) < 0.01
print("Without AVX2, the results are the same.")
