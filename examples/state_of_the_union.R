# Gender in the State of the Union addresses: the study that `pyembed demo` runs.
library(pyembed)

trend <- bias_over_time(
  load_sotu(),
  targets = list(
    Work = c("work", "business", "labor", "wages", "employment"),
    Family = c("family", "families", "children", "home"),
    Country = c("mexico", "nation", "country", "government")
  ),
  a = c("she", "her"),
  b = c("he", "his", "him", "man", "men"),
  periods = list(c(1790, 1859), c(1860, 1899), c(1900, 1944), c(1945, 1989), c(1990, 2026)),
  dim = 48
)
print(trend)
ggplot2::ggsave("pyembed-demo.png", plot(trend), width = 9.5, height = 3.8)
