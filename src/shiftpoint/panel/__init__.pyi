from .clustering import Tree as Tree
from .clustering import tree as tree
from .many import detect_many as detect_many
from .regressions import Gate as Gate
from .regressions import gate as gate
from .result import Panel as Panel
