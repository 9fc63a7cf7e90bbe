"""Gender in the State of the Union addresses: the study that `pyembed demo` runs."""

import pyembed as pe

trend = pe.bias_over_time(
    pe.load_sotu(),
    targets={
        "Work": ["work", "business", "labor", "wages", "employment"],
        "Family": ["family", "families", "children", "home"],
        "Country": ["mexico", "nation", "country", "government"],
    },
    a=["she", "her"],
    b=["he", "his", "him", "man", "men"],
    periods=[(1790, 1859), (1860, 1899), (1900, 1944), (1945, 1989), (1990, 2026)],
    dim=48,
)
print(trend)
trend.plot("pyembed-demo.png")
