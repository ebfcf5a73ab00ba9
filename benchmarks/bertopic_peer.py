"""BERTopic with k-means, as its guide sets it up: `python bertopic_peer.py TEXTS MODEL K umap|none`."""

import json
import sys
from pathlib import Path

from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer


def main(texts_file: str, model: str, k: str, reduction: str) -> None:
    topics = BERTopic(
        embedding_model=SentenceTransformer(model, local_files_only=True),
        umap_model=None if reduction == "umap" else BaseDimensionalityReduction(),  # None is its own UMAP
        hdbscan_model=KMeans(int(k), random_state=0),
        vectorizer_model=CountVectorizer(stop_words="english"),
    )
    topics.fit(json.loads(Path(texts_file).read_bytes()))
    print(*topics.get_topic_info().Name, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
