"""Meta-analysis of studies of diagnostic accuracy, from their tables or from their AUCs."""

from .api import meta_analysis
from .auc_pooling import PooledAuc, pooled_auc
from .funnel import FunnelTest
from .regression import MetaRegression
from .result import MetaAnalysis

__all__ = [
    "FunnelTest",
    "MetaAnalysis",
    "MetaRegression",
    "PooledAuc",
    "meta_analysis",
    "pooled_auc",
]
