from .many import detect_many as detect_many
from .result import Panel as Panel
