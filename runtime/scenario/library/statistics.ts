export const STATISTICS = `
import math as _math
from fractions import Fraction as _Fraction

class StatisticsError(ValueError):
    pass

def _exactly(data, least, complaint, compute):
    """The sums are exact, and the result is an int only if it and all the data are."""
    data = list(data)
    if len(data) < least:
        raise StatisticsError(complaint)
    result = compute([*map(_Fraction, data)])
    if any([isinstance(each, float) for each in data]):
        return float(result)
    return result if _Fraction in map(type, data) else int(result) if result.denominator == 1 else float(result)

def _squares(data):
    return sum([each * each for each in data]) - sum(data) ** 2 / len(data)

def mean(data): return _exactly(data, 1, "mean requires at least one data point", lambda data: sum(data) / len(data))
def variance(data): return _exactly(data, 2, "variance requires at least two data points", lambda data: _squares(data) / (len(data) - 1))
def pvariance(data): return _exactly(data, 1, "pvariance requires at least one data point", lambda data: _squares(data) / len(data))
def stdev(data): return _math.sqrt(variance(data))
def pstdev(data): return _math.sqrt(pvariance(data))

def fmean(data):
    data = list(data)
    if not data:
        raise StatisticsError("fmean requires at least one data point")
    return _math.fsum(data) / len(data)

def median(data):
    data = sorted(data)
    if not data:
        raise StatisticsError("no median for empty data")
    middle = len(data) // 2
    return data[middle] if len(data) % 2 else (data[middle - 1] + data[middle]) / 2
`;
