// A suite for any runner, in which each test's name says how it should end.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { expectGolden, expectPixel, useDevice } from 'scoria/testing';

const SHAPE = { width: 1, height: 1, format: 'r8unorm' };
// Usage that the image lacks: invalid, and harmless to a driver.
const PROVOCATION = [{ sType: 'VkImageViewUsageCreateInfo', usage: 'VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT' }];

export function defineSuite({ describe, it, beforeEach, afterEach }, options) {
  describe('verdicts', () => {
    const t = useDevice(options);
    let fixture;
    beforeEach(() => {
      fixture = t.gpu.createBuffer({ size: 4 });
    });
    afterEach(() => fixture.dispose());

    it('fails on a leak', () => {
      t.gpu.createBuffer({ size: 4, label: 'forgotten' });
    });

    it('fails on a message', () => {
      t.own(t.gpu.createImage(SHAPE)).createView({ uncheckedNext: PROVOCATION });
    });

    it('fails on a golden <script>alert("&")</script>', async () => {
      await expectGolden(t.gpu.createImage(SHAPE), 'absent.png');
    });

    it('fails on one path', async () => {
      await t.eachPath('shadingRate', (gpu) => assert.notEqual(gpu.shadingRate.path, 'emulated'));
    });

    it('passes with an examined frame, a sampler and what it owns', async () => {
      t.gpu.createSampler();
      t.own(t.gpu.createBuffer({ size: 4 }));
      await expectPixel(t.gpu.createImage(SHAPE), [0, 0], 0);
    });

    it("passes after longer than mocha's limit", () => setTimeout(2100));
  });
}
