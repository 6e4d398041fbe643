"""Whole networks from timm. The pretrained ones come from Hugging Face."""

import pytest
import timm
import torch
from support import assert_matches, host_share

import npu


def create_network(name, is_pretrained):
    torch.manual_seed(0)
    network = timm.create_model(name, pretrained=is_pretrained)
    if not is_pretrained:
        # As initialised, activations fade with depth and some blocks are scaled to nothing.
        with torch.no_grad():
            for path, parameter in network.named_parameters():
                if path.endswith("gamma"):
                    parameter.uniform_(0.5, 1)
            torch.optim.swa_utils.update_bn([torch.randn(4, 3, 224, 224)], network)
    return network.eval()


@pytest.mark.parametrize(
    ("name", "is_pretrained", "first_layer"),
    [
        ("resnet18.a1_in1k", True, "layer1.0.conv1"),
        ("resnet50.a1_in1k", True, "layer1.0.conv1"),
        ("mobilenetv3_large_100", False, "blocks.0.0.conv_dw"),
        ("efficientnet_b0", False, "blocks.0.0.conv_dw"),
        ("convnext_atto", False, "stages.0.blocks.0.conv_dw"),
    ],
)
def test_matches_pytorch(name, is_pretrained, first_layer):
    network = create_network(name, is_pretrained)
    image, other = torch.randn(2, 1, 3, 224, 224)
    with torch.no_grad():
        expected = network(image)
        assert (expected - network(other)).abs().max() > 0.01 * expected.abs().max()
    model = npu.compile(network, example_inputs=image)
    assert_matches(model(image), [expected])
    assert host_share(model.report) <= 0.02
    assert first_layer in [layer["name"] for layer in model.report["layers"]]


def test_through_torch_compile():
    network, image = create_network("resnet18.a1_in1k", True), torch.randn(1, 3, 224, 224)
    with torch.no_grad():
        assert_matches([torch.compile(network, backend="npu")(image)], [network(image)])
