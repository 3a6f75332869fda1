from .clustering import Tree as Tree
from .clustering import tree as tree
from .many import detect_many as detect_many
from .result import Panel as Panel
