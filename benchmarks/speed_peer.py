"""LlamaIndex's side of speed.py, in its own Python: CORPUS QUESTIONS WARM_UP [WEIGHTS], JSON out."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import numpy as np
import onnxruntime
from llama_index.core import Settings, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import TextNode
from llama_index.retrievers.bm25 import BM25Retriever
from tokenizers import Tokenizer

from benchmarks.speed_timing import peak_megabytes, time_questions

TOKENS = 256


def onnx_embedding(weights: Path) -> BaseEmbedding:
    """Runs the model as Counterfoil does: one text a run, on every core, with no padding."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options)
    tokenizer = Tokenizer.from_file(str(weights.parent.parent / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(TOKENS)
    threads = ThreadPoolExecutor(cpu_count())

    def embed(text: str) -> list[float]:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, inputs)[0][0].mean(axis=0).tolist()

    class OnnxEmbedding(BaseEmbedding):
        _get_query_embedding = _get_text_embedding = staticmethod(embed)

        async def _aget_query_embedding(self, query: str) -> list[float]:
            return embed(query)

        def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
            return list(threads.map(embed, texts))

    return OnnxEmbedding(embed_batch_size=64)


def main(corpus: str, questions: str, warm_up: str, weights: str = "") -> None:
    Settings.llm = MockLLM(max_tokens=20)
    started = time.perf_counter()
    with open(corpus) as lines:
        nodes = [
            TextNode(text=row["text"], metadata={"title": row["title"]}, id_=row["url"])
            for row in map(json.loads, lines)
        ]
    retriever = BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=5)
    if weights:
        by_meaning = VectorStoreIndex(nodes, embed_model=onnx_embedding(Path(weights)))
        both = [retriever, by_meaning.as_retriever(similarity_top_k=5)]
        retriever = QueryFusionRetriever(
            both, mode="reciprocal_rerank", similarity_top_k=5, num_queries=1, use_async=False
        )
    indexing = time.perf_counter() - started
    megabytes = peak_megabytes()
    seconds = time_questions(CitationQueryEngine(retriever=retriever).query, questions, int(warm_up))
    print(json.dumps({"ingest": indexing, "seconds": seconds, "megabytes": megabytes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
