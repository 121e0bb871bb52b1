"""The real library. These need the `scene` extra, and the last downloads facebook/detr-resnet-50."""

import cv2
import numpy as np
import pytest

from fernsight.errors import bad_input
from fernsight.scene.labeller import Labeller, label_at
from fernsight.scene.models import SceneModel
from fernsight_biometrics.gaze import SCENE_CLASSES

from .scenery import street

pytestmark = pytest.mark.scene
torch = pytest.importorskip("torch", reason="needs the scene extra")
transformers = pytest.importorskip("transformers", reason="needs the scene extra")

# In another order than Cityscapes', so that only the names can give the right answer.
NAMES = {0: "car", 1: "sky", 2: "vegetation"}


def small_segformer():
    sizes = {"hidden_sizes": [8, 8], "depths": [1, 1], "num_attention_heads": [1, 1], "decoder_hidden_size": 16}
    config = transformers.SegformerConfig(num_encoder_blocks=2, id2label=NAMES, **sizes)
    return transformers.SegformerForSemanticSegmentation(config), transformers.SegformerImageProcessor(size=32)


def small_mask2former():
    """The default model's architecture."""
    stages = [f"stage{number}" for number in (1, 2, 3, 4)]
    backbone = transformers.SwinConfig(
        embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_features=stages
    )
    widths = dict.fromkeys(
        ("feature_size", "mask_feature_size", "hidden_dim", "encoder_feedforward_dim", "dim_feedforward"), 32
    )
    config = transformers.Mask2FormerConfig(
        backbone_config=backbone, encoder_layers=1, decoder_layers=2, num_queries=6, id2label=NAMES, **widths
    )
    processor = transformers.Mask2FormerImageProcessor(size={"height": 64, "width": 64})
    return transformers.Mask2FormerForUniversalSegmentation(config), processor


@pytest.mark.parametrize("build", [small_segformer, small_mask2former])
def test_a_segmenter_trained_here_labels_the_street(build, tmp_path):
    torch.manual_seed(0)
    model, processor = build()
    truths = [np.repeat([1, below], 120)[:, None].repeat(320, axis=1).astype(np.uint8) for below in (2, 0)]
    images = [cv2.cvtColor(street(car), cv2.COLOR_BGR2RGB) for car in (False, True)]
    batch = processor(images=images, segmentation_maps=truths, return_tensors="pt")
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(80):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        optimiser.step()
    model.save_pretrained(tmp_path / "model")
    processor.save_pretrained(tmp_path / "model")

    labeller = Labeller(str(tmp_path / "model"))
    found = [SCENE_CLASSES[label_at(labeller.label(street(car)), 0.5, y)] for car in (False, True) for y in (0.8, 0.2)]
    assert found == ["sky", "vegetation", "sky", "car"]


def test_a_pickled_model_is_not_loaded(tmp_path):
    model, processor = small_segformer()
    model.config.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(bad_input(), match=r"cannot load the scene model.*safetensors"):
        SceneModel(str(tmp_path))


def test_a_model_without_a_trained_head_is_refused(tmp_path):
    model, processor = small_segformer()
    model.segformer.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    with pytest.raises(bad_input(), match="no trained weights for decode_head"):
        SceneModel(str(tmp_path))


def test_a_folder_without_a_model_says_so(tmp_path):
    with pytest.raises(bad_input(), match=r"cannot load the scene model .* from that folder"):
        SceneModel(str(tmp_path))


def test_the_detection_model_agrees_with_camvid(shared_data):
    labeller, found = Labeller("facebook/detr-resnet-50"), {"road": [], "sky": [], "car": [], "person": []}
    for annotation in sorted((shared_data / "formats" / "street-camvid").glob("*annot/*.png")):
        photo = annotation.parent.with_name(annotation.parent.name.removesuffix("annot")) / annotation.name
        truth, labels = cv2.imread(str(annotation), cv2.IMREAD_GRAYSCALE), labeller.label(cv2.imread(str(photo)))
        for name, number in zip(found, (3, 0, 8, 9), strict=True):
            found[name] += labels[truth == number].tolist()
    for name in ("car", "person"):
        assert np.mean(np.equal(found[name], SCENE_CLASSES.index(name))) > 0.8
    for name in ("road", "sky"):
        assert np.isin(found[name], [SCENE_CLASSES.index("car"), SCENE_CLASSES.index("person")]).mean() < 0.03
