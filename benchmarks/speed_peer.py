"""LlamaIndex's side of speed.py, run by the peers' own Python: CORPUS QUESTIONS WARM_UP, JSON out."""

import json
import sys
import time

from llama_index.core import Settings
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.schema import TextNode
from llama_index.retrievers.bm25 import BM25Retriever

from benchmarks.speed_timing import peak_megabytes, time_questions


def main(corpus: str, questions: str, warm_up: str) -> None:
    Settings.llm = MockLLM(max_tokens=20)
    started = time.perf_counter()
    with open(corpus) as lines:
        nodes = [
            TextNode(text=row["text"], metadata={"title": row["title"]}, id_=row["url"])
            for row in map(json.loads, lines)
        ]
    retriever = BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=5)
    indexing = time.perf_counter() - started
    megabytes = peak_megabytes()
    seconds = time_questions(CitationQueryEngine(retriever=retriever).query, questions, int(warm_up))
    print(json.dumps({"ingest": indexing, "seconds": seconds, "megabytes": megabytes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
