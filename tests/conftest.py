import os
from pathlib import Path

from llvmlite.binding import get_host_cpu_features

# The tests run two at a time; BLAS threads on top of that only get in each other's way.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

# Saved figures are compared to their last digits. With AVX-512, sums are added in another order and
# NumPy breaks ties differently, so such a processor is made to compute as an AVX2 one does.
if get_host_cpu_features().get("avx512f"):
    features = "+avx2" if os.name == "nt" else ""  # Windows hands no empty variable to a worker
    os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES=features)
    os.environ.update(NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR")

import pytest
from hypothesis import settings

from analytics.workspace.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "files"


@pytest.fixture(scope="session")
def shared():
    """Real files that cannot be shipped."""
    if not SHARED.is_dir():
        pytest.skip("../shared/files is absent")
    return SHARED


@pytest.fixture(scope="session")
def course(shared):
    return shared / "course"


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    opened = Workspace(tmp_path_factory.mktemp("home"), workers=2)
    yield opened
    opened.close()
