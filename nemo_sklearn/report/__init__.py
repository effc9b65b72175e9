"""What a cascade does to a corpus: the counts, an HTML page and matplotlib plots."""

from nemo_sklearn.report.display import ReportDisplay
from nemo_sklearn.report.report import Report
from nemo_sklearn.report.tally import Amount, FilterTally

__all__ = ["Amount", "FilterTally", "Report", "ReportDisplay"]
