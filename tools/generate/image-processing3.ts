// VK_QCOM_image_processing3 is newer than the headers that most builds find, so its few declarations are added here.
const EXTENSION = 'VK_QCOM_image_processing3';
const STRUCT = 'VkPhysicalDeviceImageProcessing3FeaturesQCOM';
const S_TYPE = 'VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_PROCESSING_3_FEATURES_QCOM';
const FEATURES = ['imageGatherLinear', 'imageGatherExtendedModes', 'blockMatchExtendedClampToEdge'];

/** For SPIR-V's grammar. Where that has them too, they are merely defined twice. */
export const SPIRV_CAPABILITIES = { ImageGatherLinearQCOM: 4543, ImageGatherExtendedModesQCOM: 4544 };
export const SPIRV_INSTRUCTION = {
  opname: 'OpImageGatherQCOM',
  opcode: 4545,
  operands: ['IdResultType', 'IdResult', 'IdRef', 'IdRef', 'IdRef', 'IdRef', 'ImageOperands'].map((kind) => ({ kind })),
};

export const C_DECLARATIONS = `#ifndef ${EXTENSION}
constexpr int32_t ${S_TYPE} = 1000303000;
struct ${STRUCT} { VkStructureType sType; void* pNext; VkBool32 ${FEATURES.join(', ')}; };
#endif`;

const XML = `<types><type category="struct" name="${STRUCT}" structextends="VkPhysicalDeviceFeatures2,VkDeviceCreateInfo">
  <member values="${S_TYPE}"><type>VkStructureType</type> <name>sType</name></member>
  <member><type>void</type>* <name>pNext</name></member>
  ${FEATURES.map((name) => `<member><type>VkBool32</type> <name>${name}</name></member>`).join('')}
</type></types>
<extensions><extension name="${EXTENSION}" number="304" type="device" supported="vulkan">
  <require><enum offset="0" extends="VkStructureType" name="${S_TYPE}"/><type name="${STRUCT}"/></require>
</extension></extensions>
<spirvextensions>
  <spirvextension name="SPV_QCOM_image_processing3"><enable extension="${EXTENSION}"/></spirvextension>
</spirvextensions>
<spirvcapabilities>
  <spirvcapability name="ImageGatherLinearQCOM"><enable feature="imageGatherLinear"/></spirvcapability>
  <spirvcapability name="ImageGatherExtendedModesQCOM"><enable feature="imageGatherExtendedModes"/></spirvcapability>
</spirvcapabilities>`;

export function addToRegistry(xml: string): string {
  return xml.includes(STRUCT) ? xml : xml.replace('</registry>', `${XML}</registry>`);
}
