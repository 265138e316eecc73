"""A game's tree of moves, with its comments and marks. One type serves every format.

A line may be thousands of moves long, so nothing here is recursive.
"""

import re
from collections.abc import Iterator

from ...base.errors import InputError, brief
from ..state import State

MAX_NESTING = 1000  # of variations
MAX_NODES = 200_000  # in one game
MARKS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6}  # of a move, with their NAGs
_COMMAND = re.compile(r"\[%(\w+)\s*([^\[\]]*)\]")  # within a comment, as in [%clk 0:03:00]


class Node:
    """A move, and the state that it leads to. The first child continues the line, and the others
    begin its variations.

    Some nodes have no move: the root; SGF's nodes that only set up stones or hold a comment; and
    those whose move could not be played, which keep their parent's state.
    """

    def __init__(self, state: State, parent: "Node | None" = None) -> None:
        """Becomes the parent's last child."""
        self.state, self.parent = state, parent
        self.children: list[Node] = []
        self.comment = ""  # after the move, with any commands
        self.comment_before = ""  # at the start of a variation
        self.nags: tuple[int, ...] = ()  # PGN's numeric annotation glyphs
        self.properties: dict[str, list[str]] = {}  # SGF's markup and others, still escaped
        self.unplayed = ""  # in a variation: a move as written, from an illegal one onwards
        self.is_implied = False  # a pass between two moves of one side, which SGF leaves out
        if parent:
            parent.children.append(self)

    def __repr__(self) -> str:
        return f"<Node at ply {self.state.plies}: {self.move or 'no move'}>"

    @property
    def has_move(self) -> bool:
        return bool(self.parent and self.state.plies > self.parent.state.plies)

    @property
    def move(self) -> str | None:
        """In the engine's notation."""
        before = self.state.previous
        return before.move_text(self.state.last_move) if before and self.has_move else None

    @property
    def mark(self) -> str:
        """One of MARKS, or nothing."""
        return next((mark for mark, nag in MARKS.items() if nag in self.nags), "")

    @property
    def text(self) -> str:
        """The comment as people read it, without its commands. Setting it keeps the commands."""
        return re.sub(rf"{_COMMAND.pattern} *", "", self.comment).strip()

    @text.setter
    def text(self, text: str) -> None:
        commands = [found[0] for found in _COMMAND.finditer(self.comment)]
        self.comment = " ".join([*commands, text.strip()]).strip()

    @property
    def commands(self) -> dict[str, str]:
        """The comment's commands, such as {"clk": "0:03:00"}."""
        return {name: value.strip() for name, value in _COMMAND.findall(self.comment)}

    def line(self) -> list["Node"]:
        """This node, its first child, and so on to the line's end."""
        nodes = [self]
        while nodes[-1].children:
            nodes.append(nodes[-1].children[0])
        return nodes

    def path(self) -> list["Node"]:
        """The nodes from the root to this one."""
        nodes = [self]
        while nodes[-1].parent:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, depth first. So the main line comes first."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def play(self, text: str) -> "Node":
        """The node after this move: the one that is there, or else a new last variation."""
        if self.unplayed:
            raise InputError("this variation has an illegal move, so it cannot go on")
        node = self
        for state in self.state.after([text], self.state.plies + 1, resumes=True).since(self.state):
            same = (it for it in node.children if it.move == state.last_move_text)
            node = next(same, None) or Node(state, node)
        return node

    def extend(self, state: State) -> "Node":
        """Add a new line that leads to `state`, which follows from this node's. Gives its end."""
        node = self
        for step in state.since(self.state):
            node = Node(step, node)
        return node

    def delete(self) -> None:
        """Remove this node and all below it."""
        if not self.parent:
            raise InputError("the first position cannot be deleted")
        self.parent.children.remove(self)

    def copy(self) -> "Node":
        """The tree from here on, as a new root."""
        copies: dict[Node | None, Node] = {}
        for node in self.walk():
            copy = copies[node] = Node(node.state, copies.get(node.parent))
            copy.comment, copy.comment_before = node.comment, node.comment_before
            copy.nags, copy.unplayed, copy.is_implied = node.nags, node.unplayed, node.is_implied
            copy.properties = {name: [*values] for name, values in node.properties.items()}
        return copies[self]


def check_size(nodes: int, nesting: int) -> None:
    if nesting > MAX_NESTING:
        raise InputError(f"the variations are nested more than {MAX_NESTING:,} deep")
    if nodes > MAX_NODES:
        raise InputError(f"the game has more than {MAX_NODES:,} moves, with its variations")


def nesting_of(root: Node) -> int:
    """How deep the variations lie within one another."""
    depths = {root: 0}
    for node in root.walk():
        for index, child in enumerate(node.children):
            depths[child] = depths[node] + 1 if index else depths[node]
    return max(depths.values())


def check_writable(root: Node) -> None:
    """Refuse a tree that an edit has left such that it would not read back."""
    if bad := next((node.unplayed for node in root.line() if node.unplayed), None):
        raise InputError(f"the main line has the illegal move {brief(bad)}; delete it")
    check_size(sum(1 for _ in root.walk()) - 1, nesting_of(root))
