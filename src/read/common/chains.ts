interface Link<Node> {
  readonly kind: "binary";
  readonly left: Node;
}

/**
 * A run of binary operators as its first operand, and the operations that follow in order. A long
 * sum leans to the left as deep as it has terms, so that side must be walked without recursion.
 */
export function unchain<Node extends { readonly kind: string }>(
  last: Node,
): { first: Node; links: Extract<Node, Link<Node>>[] } {
  const links: Extract<Node, Link<Node>>[] = [];
  let first = last;
  while (first.kind === "binary") {
    const link = first as Extract<Node, Link<Node>>;
    links.push(link);
    first = link.left;
  }
  return { first, links: links.reverse() };
}
