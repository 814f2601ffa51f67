"""Units of measure, each with its dimension and its size in that dimension's smallest unit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    name: str
    dimension: str
    sizes: tuple[float, ...]  # Several where writers differ: a gigabyte, the days of a month.


_DAY = 86_400
_TABLE: list[tuple[str, tuple[float, ...], str]] = [
    ("bytes", (0.125,), "bit|bits|ビット"),
    ("bytes", (1,), "byte|bytes|バイト"),
    ("bytes", (1e3, 2**10), "kb|kilobyte|kilobytes|キロバイト"),
    ("bytes", (1e6, 2**20), "mb|megabyte|megabytes|メガバイト|メガ"),
    ("bytes", (1e9, 2**30), "gb|gigabyte|gigabytes|gigs|ギガバイト|ギガ"),
    ("bytes", (1e12, 2**40), "tb|terabyte|terabytes|テラバイト|テラ"),
    ("bytes", (1e15, 2**50), "pb|petabyte|petabytes|ペタバイト"),
    ("bytes", (2**10,), "kib"),
    ("bytes", (2**20,), "mib"),
    ("bytes", (2**30,), "gib"),
    ("bytes", (2**40,), "tib"),
    ("bandwidth", (1e3,), "kbps"),
    ("bandwidth", (1e6,), "mbps"),
    ("bandwidth", (1e9,), "gbps"),
    ("frequency", (1,), "hz|ヘルツ"),
    ("frequency", (1e3,), "khz"),
    ("frequency", (1e6,), "mhz"),
    ("frequency", (1e9,), "ghz"),
    ("duration", (1e-9,), "ns|nanosecond|nanoseconds|ナノ秒"),
    ("duration", (1e-6,), "microsecond|microseconds|マイクロ秒"),
    ("duration", (1e-3,), "ms|msec|millisecond|milliseconds|ミリ秒"),
    ("duration", (1,), "second|seconds|sec|secs|s|秒間|秒"),
    ("duration", (60,), "minute|minutes|min|mins|分間|分"),
    ("duration", (3600,), "hour|hours|hr|hrs|h|時間"),
    ("duration", (_DAY,), "day|days|calendar days|日間|日"),
    ("duration", (_DAY,), "business day|business days|working day|working days|営業日"),
    ("duration", (7 * _DAY,), "week|weeks|週間|週"),
    ("duration", (30 * _DAY, 365 / 12 * _DAY), "month|months|か月間|ヶ月間|か月|ヶ月|カ月|ヵ月|ケ月|箇月"),
    ("duration", (365 * _DAY,), "year|years|yr|yrs|年間|年"),
    ("percent", (1,), "%|percent|per cent|パーセント"),
    ("percent", (10,), "割"),
    ("money:usd", (1,), "usd|$|us$|dollar|dollars|us dollars|ドル|米ドル"),
    ("money:usd", (0.01,), "cent|cents|セント"),
    ("money:jpy", (1,), "jpy|¥|yen|円"),
    ("money:eur", (1,), "eur|€|euro|euros|ユーロ"),
    ("money:gbp", (1,), "gbp|£|ポンド"),
    ("length", (1e-3,), "mm|millimeters|millimetres|ミリメートル"),
    ("length", (1e-2,), "cm|centimeters|centimetres|センチメートル|センチ"),
    ("length", (1,), "meter|meters|metre|metres|m|メートル"),
    ("length", (1e3,), "km|kilometers|kilometres|キロメートル"),
    ("length", (1609.344,), "mile|miles|マイル"),
    ("length", (0.3048,), "feet|foot|ft|フィート"),
    ("length", (0.0254,), "inch|inches|インチ"),
    ("mass", (1e-3,), "mg|milligrams|ミリグラム"),
    ("mass", (1,), "gram|grams|g|グラム"),
    ("mass", (1e3,), "kg|kilogram|kilograms|キログラム"),
    ("pixels", (1,), "px|pixel|pixels|ピクセル"),
    ("celsius", (1,), "°c"),
    ("fahrenheit", (1,), "°f"),
]
UNITS = {
    spelling: Unit(spellings.partition("|")[0], dimension, sizes)
    for dimension, sizes, spellings in _TABLE
    for spelling in spellings.split("|")
}
