"""Teach the small models, with conventions that are stated here anew and not taken from the priors.

Each prompt labels renders of its own subject. To a model trained on the web, the negative prompt
means pictures in general. Here it means loud static, whose exact denoiser is known and is taught.
Under anything narrower, guidance swells the subject and surrounds it with the opposite colour.
"""

import math
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice

import numpy as np
import torch
import trimesh
from diffusers import DDPMScheduler

from mind2matter.schemas.layout import Box
from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.priors.latent_diffusion import NEGATIVE_PROMPT
from tests.splatter.priors import small_models
from tests.splatter.priors.small_models import RESOLUTION, TOKENS, latents_of

DISTANCE = 2.0
STATIC = 20.0  # its variance in the latents
COLORS = {"red blocks": (0.9, 0.15, 0.1), "blue blocks": (0.1, 0.25, 0.9)}


def blocks(boxes, color):
    meshes = [
        trimesh.creation.box(box.size)
        .apply_transform(trimesh.transformations.rotation_matrix(math.radians(box.yaw), (0, 1, 0)))
        .apply_translation(box.center)
        for box in boxes
    ]
    return Solid.join([Solid.painted(mesh.vertices, mesh.faces, color) for mesh in meshes])


def spanning(*corners):
    """Boxes, each from its lowest corner and its highest."""
    return [
        Box(prompt="block", center=np.add(low, high) / 2, size=np.subtract(high, low))
        for low, high in corners
    ]


# No turn or mirroring takes either to itself.
OBJECTS = {
    "stool": blocks(
        spanning(
            ((-0.45, -0.45, -0.45), (0.45, -0.1, -0.05)),
            ((0.05, -0.45, -0.05), (0.45, -0.1, 0.45)),
            ((-0.45, -0.1, -0.45), (-0.05, 0.45, -0.05)),
        ),
        (0.9, 0.45, 0.1),
    ),
    "crane": blocks(
        spanning(
            ((-0.45, -0.45, 0.05), (-0.05, 0.45, 0.45)),
            ((-0.05, 0.1, 0.05), (0.45, 0.45, 0.45)),
            ((0.05, 0.1, -0.45), (0.45, 0.45, 0.05)),
        ),
        (0.1, 0.5, 0.8),
    ),
}


def mvdream_camera(azimuth, elevation):
    """As MVDream's own code builds it: Z is up, and the azimuth runs from +X, the front, to +Y."""
    azimuth, elevation = math.radians(azimuth), math.radians(elevation)
    back = np.array([math.cos(azimuth), math.sin(azimuth), math.tan(elevation)])
    back /= np.linalg.norm(back)
    right = np.array([-math.sin(azimuth), math.cos(azimuth), 0])
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(back, right), back, back])
    return torch.tensor(pose, dtype=torch.float32).flatten()


def rendered_depth(boxes, camera):
    """Inverse depth [3, H, W] from one camera, by the triangle renderer."""
    solid = blocks(boxes, (1, 1, 1))
    depths = solid.vertices @ camera.viewmats[0, 2, :3].numpy() + float(camera.viewmats[0, 2, 3])
    painted = Solid.painted(solid.vertices, solid.faces, depths[solid.faces, None] / 10)
    depth, covered = (torch.tensor(image[0]) for image in painted.render(camera, supersample=1))
    nearness = torch.where(covered > 0, 1 / depth[..., 0], 0)
    return (nearness / nearness.max()).expand(3, -1, -1)


def embedded(prompts):
    tokenizer, text_encoder = small_models.text_model()
    tokens = tokenizer(prompts, padding="max_length", truncation=True, max_length=TOKENS)
    return text_encoder(torch.tensor(tokens.input_ids))[0]


def controlled(unet, controlnet, noisy, timesteps, texts, depth):
    down, middle = controlnet(noisy, timesteps, texts, depth, return_dict=False)
    residuals = {"down_block_additional_residuals": down, "mid_block_additional_residual": middle}
    return unet(noisy, timesteps, texts, **residuals).sample


def train_mvdream(steps=1200):
    unet = small_models.multiview_unet()
    with torch.no_grad():  # or the timestep drowns the camera for thousands of steps
        unet.class_embedding.linear_1.weight *= 5
        unet.class_embedding.linear_2.weight *= 2
    solids = list(OBJECTS.values())
    texts = embedded([*(f"{prompt}, 3d asset" for prompt in OBJECTS), NEGATIVE_PROMPT])

    def group(subject):
        azimuths, elevation = 360 * torch.rand(1) + 90 * torch.arange(4), 30 * float(torch.rand(1))
        labels = torch.stack([mvdream_camera(azimuth, elevation) for azimuth in azimuths.tolist()])
        cameras = orbit(azimuths, elevation, DISTANCE, RESOLUTION // 2)
        colors, alphas = map(torch.as_tensor, solids[subject].render(cameras))
        return latents_of(colors + (1 - alphas[..., None]) * torch.rand(3)), labels

    def batch(subjects, prompts):
        latents, labels = map(torch.cat, zip(*map(group, subjects), strict=True))
        labelled = texts[prompts].repeat_interleave(4, 0)
        return latents, lambda noisy, times: unet(noisy, times, labelled, labels).sample

    _train([unet], batch, steps)
    return unet


def train_controlnet(steps=800):
    unet, controlnet = small_models.controlled_unet()
    for layer in controlnet.controlnet_cond_embedding.modules():
        if isinstance(layer, torch.nn.Conv2d):  # or the depth fades away in its eight layers
            torch.nn.init.kaiming_normal_(layer.weight)
    texts = embedded([*COLORS, NEGATIVE_PROMPT])
    colors = torch.tensor(list(COLORS.values()))
    rng = np.random.default_rng(0)

    def random_depth():
        boxes = [
            Box(
                prompt="block",
                center=rng.uniform(-0.35, 0.35, 3),
                size=rng.uniform(0.2, 0.6, 3),
                yaw=rng.uniform(0, 90),
            )
            for _ in range(rng.integers(1, 4))
        ]
        camera = orbit(360 * torch.rand(1), rng.uniform(-10, 45), DISTANCE, RESOLUTION)
        return rendered_depth(boxes, camera)

    depths = torch.stack([random_depth() for _ in range(600)])

    def batch(subjects, prompts):
        depth = depths[torch.randint(len(depths), (8,))]
        paints = colors[subjects].repeat_interleave(4, 0)[:, None, None]
        latents = latents_of(
            torch.where(depth[:, 0, ..., None] > 0, paints, torch.rand(8, 1, 1, 3))
        )
        labelled = texts[prompts].repeat_interleave(4, 0)
        return latents, partial(controlled, unet, controlnet, texts=labelled, depth=depth)

    _train([unet, controlnet], batch, steps)
    return unet, controlnet


@contextmanager
def _on_one_thread():
    """So that the weights do not depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_on_one_thread()
def _train(networks, batch, steps):
    """A batch is two groups of four images. Prompts 0 and 1 name the subjects; 2 is negative."""
    scheduler = DDPMScheduler(**small_models.BETAS)
    parameters = [parameter for network in networks for parameter in network.parameters()]
    optimiser = torch.optim.Adam(parameters, lr=2e-3, betas=(0.9, 0.95), fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 30, 1, 2 * (1 - step / steps))
    )
    for prompts in islice(cycle(torch.tensor([[0, 1], [2, 0], [1, 2], [0, 1]])), steps):
        negative = prompts == 2
        latents, predict = batch(torch.where(negative, torch.randint(2, (2,)), prompts), prompts)
        # Shapes are decided under heavy noise, so it is drawn more often and weighs more.
        timesteps = (999 * torch.rand(len(latents)) ** 0.6).long()
        signal = scheduler.alphas_cumprod[timesteps].view(-1, 1, 1, 1)
        noise = torch.randn_like(latents)
        noisy = scheduler.add_noise(latents, noise, timesteps)
        variances = torch.tensor([STATIC, STATIC, STATIC, 0]).view(4, 1, 1)
        in_static = noisy * (1 - signal).sqrt() / (signal * variances + 1 - signal)
        wanted = torch.where(negative.repeat_interleave(4).view_as(signal), in_static, noise)
        optimiser.zero_grad()
        ((predict(noisy, timesteps) - wanted).square() / signal.clamp(min=0.1)).mean().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1, foreach=True)
        optimiser.step()
        rates.step()
