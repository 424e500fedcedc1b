import shutil

import huggingface_hub
import pytest
import safetensors.torch
import torch
import torchvision
from PIL import Image
from torch.nn import functional
from torchvision.transforms.functional import normalize, to_tensor

from generators.errors import GeneratorError
from generators.features.extraction import Workplace
from generators.features.inputs import Inputs
from tests.generators.world import Listener, as_file, examples, fit, open_picture, said, tiny


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return torchvision.models.resnet18().eval()


@pytest.fixture(scope="module")
def weights(network, tmp_path_factory):
    path = tmp_path_factory.mktemp("resnet") / "resnet18.safetensors"
    safetensors.torch.save_file(network.state_dict(), path)
    return path


def inputs(cache, targets, opener=open_picture, **given):
    place = Workplace(cache, opener, torch.device("cpu"), Listener())
    return Inputs(targets, tiny(**{"features": "resnet18"} | given), None, place)


def test_features_are_torchvisions_of_the_crop_and_the_picture(network, weights, tmp_path):
    picture = Image.effect_mandelbrot((448, 448), (-2, -1.5, 1, 1.5), 50).convert("RGB")
    [example] = examples(1)
    example = example._replace(width=448, height=448, target=example.target._replace(box=(9, 50, 224, 224)))
    chosen = {"weights": weights, "arch": "transformer", "grid": 14, "location": False}
    ours = inputs(tmp_path, [example], lambda _: as_file(picture, "PNG"), **chosen).batch([0])
    views = [picture.crop((9, 50, 233, 274)), picture.resize((224, 224), Image.Resampling.BILINEAR)]
    batch = normalize(
        torch.stack([to_tensor(x) for x in views]), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    )
    with torch.no_grad():
        grids = torchvision.models._utils.IntermediateLayerGetter(network, {"layer4": "out"})(batch)["out"]
    regions = functional.interpolate(grids[:1], (14, 14), mode="bilinear").flatten(2).mT
    torch.testing.assert_close(ours.target, grids.mean((2, 3)).view(1, 1024), rtol=2e-3, atol=1e-3)
    torch.testing.assert_close(ours.regions, regions, rtol=2e-3, atol=1e-3)


def test_a_pth_file_works_and_other_weights_never_meet_the_same_cache(network, weights, tmp_path):
    state = {name: value for name, value in network.state_dict().items() if not name.endswith("_tracked")}
    torch.save(state | {"conv1.weight": 2 * state["conv1.weight"]}, tmp_path / "doubled.pth")
    plain, doubled = (
        inputs(tmp_path, examples(1), weights=path, location=False).batch([0]).target
        for path in (weights, tmp_path / "doubled.pth")
    )
    # Without biases, an untrained ResNet's output grows in proportion to its first layer.
    torch.testing.assert_close(doubled, 2 * plain, rtol=2e-3, atol=1e-3)


def test_a_model_holds_on_to_the_weights_that_it_was_trained_with(weights, tmp_path):
    own, seen = shutil.copy(weights, tmp_path / "own.safetensors"), examples(1)
    folder, chosen = tmp_path / "model", {"features": "resnet18", "arch": "lstm-att", "epochs": 1}
    fit(folder, tiny(weights=own, **chosen), seen, [])
    own.write_bytes(b"replaced")
    assert said(folder, seen, open_picture=None)
    with pytest.raises(GeneratorError, match="not the resnet18 weights that the model was trained with"):
        said(folder, seen, cache=tmp_path / "empty")
    fit(folder, tiny(weights=weights, **chosen), seen, [])
    assert said(folder, seen, cache=tmp_path / "empty") == said(folder, seen)
    with pytest.raises(GeneratorError, match="not the resnet18 weights"):
        fit(folder, tiny(weights=own, **chosen), seen, [])


def test_weights_that_cannot_be_had_are_an_error_and_never_random(weights, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("403")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    (tmp_path / "page.safetensors").write_text("<html>")
    torch.save(torch.nn.Linear(1, 1), tmp_path / "module.pth")
    for chosen, message in [
        ({"features": "resnet152"}, r"timm/resnet152.*--weights"),
        ({"weights": tmp_path / "absent.pth"}, "No such file"),
        ({"weights": tmp_path / "page.safetensors"}, "neither"),
        ({"weights": tmp_path / "module.pth"}, "tensors alone"),
        ({"weights": weights, "features": "resnet50"}, "not the weights of a resnet50"),
    ]:
        with pytest.raises(GeneratorError, match=message):
            inputs(tmp_path, examples(1), **chosen)
