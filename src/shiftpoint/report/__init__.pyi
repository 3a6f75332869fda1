from .markdown import to_markdown as to_markdown
from .page import to_html as to_html
